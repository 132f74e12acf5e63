# Whether a touch by the partner would be noticed. While none would be, silence teaches nothing.
# A sensor sends this as a heartbeat. For a publisher of `touches` that sends none, the inference
# node does, on each change and after each event.

uint8 UNTRACKED=0  # this sensor does not follow the partner's hands
uint8 FREE=1       # their hands are followed, and have nothing to do
uint8 BUSY=2       # their hands are followed, and are reaching or carrying

std_msgs/Header header                 # since when it holds
string source                          # who says so; a newer message replaces that sender's last
bool sensed                            # a touch would be reported
builtin_interfaces/Duration valid_for  # after this, silence means a fault; zero if it holds for good
uint8 hands                            # one of the constants above; send each change at once
