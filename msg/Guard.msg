# A controller's heartbeat to the watchdog, and the watchdog's answer.

string controller                    # the node's full name
string[] actions                     # those that move its arms; in the answer, those within reach
bool armed                           # their goals are to be cancelled if the heartbeat ends
builtin_interfaces/Duration timeout  # the silence after which it has ended
