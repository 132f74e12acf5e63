# A contact that really happened.

uint8 UNKNOWN=0  # who was not set: taken as possibly the partner, and nothing is learned
uint8 SELF=1     # the agent that the model stands for
uint8 PARTNER=2  # the other one

std_msgs/Header header  # when the contact was made
string event_id         # the trial; may be empty while only one is open
uint8 who               # one of the constants above
