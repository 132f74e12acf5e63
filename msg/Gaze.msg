# One sample of where one partner looks.
# A headset gives the eye in the head: x forward, y left, z up. A robot, or a person seen by a
# camera, gives head and eye together, as a true ray in a frame that does not move with a head.
# A lost tracker keeps publishing with every flag false; it never repeats old gaze.

std_msgs/Header header                # when the sample was captured, and the frame it is in
geometry_msgs/Vector3 direction       # unit vector along the gaze
geometry_msgs/Point origin            # where the gaze ray starts, m
geometry_msgs/Point pupil_position    # one eye's pupil in the headset, m
geometry_msgs/Vector3 head_direction  # unit vector along the head's forward axis, in a fixed frame
geometry_msgs/Point hand_position     # the working hand, m, in a fixed frame
bool valid                            # direction was measured
bool origin_valid                     # origin was measured
bool pupil_valid                      # pupil_position was measured
bool head_valid                       # head_direction was measured
bool hand_valid                       # hand_position was measured

# Since version 2
uint32 UNSPECIFIED=0                  # a true ray if it plainly is one; otherwise x is forward
uint32 FRAME=1                        # a true ray in header.frame_id, whose z is up
uint32 OPTICAL_FRAME=2                # a true ray in header.frame_id, whose y is down
uint32 OWN=3                          # x is this partner's forward, whatever header.frame_id says
uint32 axes                           # one of the above; a message of version 1 counts as OWN
