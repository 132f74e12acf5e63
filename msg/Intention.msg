# What to do about one object: one decision for each event, then at most one WITHDRAW.
# Act on `action` alone, and start a reach only between start_after and valid_until.

uint8 NONE=0      # no decision
uint8 LEAVE=1     # do not reach
uint8 TOUCH=2     # reach
uint8 WITHDRAW=3  # the earlier TOUCH no longer holds: stop and retract

std_msgs/Header header               # when it was decided, and the frame of pose
string event_id                      # the trial
string object_id                     # the object
geometry_msgs/Pose pose              # where the object is
uint8 action                         # one of the constants above
uint8 model_action                   # LEAVE or TOUCH, before the guard and other rules
string reason                        # why: one of the words in docs/interfaces.md
float64 p_touch                      # π(touch)
float64 p_partner                    # predicted probability that the partner touches
float64[2] free_energy               # G(leave), G(touch)
float64 gamma                        # γ
float64 synchrony                    # the value that gave γ, which may be a held one; NaN if unknown
builtin_interfaces/Time window_end   # the window that it came from; zero if none
bool late                            # an input came late, so offline evaluation may differ
uint32 times_taken                   # trials in a row in which self alone took this object
builtin_interfaces/Time start_after  # the reach may not start before this
builtin_interfaces/Time valid_until  # the reach may not start after this
uint32 settings_revision             # the Settings that were in force
