# Whether the partner is going for the object of an event. It holds until the event's next Claim.

std_msgs/Header header  # when the hand's motion showed it
string event_id         # the trial
float64 probability     # that the partner is going for the object; NaN if unknown
bool claimed            # the robot should yield: their hand is on its way, or already near
