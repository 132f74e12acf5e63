# How well the two partners' gaze moved together over one window. Unknown numbers are NaN.

uint8 UNKNOWN=0        # no status was set
uint8 OK=1             # value is known
uint8 MISSING=2        # a stream has never delivered a sample
uint8 STALE=3          # a stream has stopped delivering
uint8 TOO_FEW_VALID=4  # too much of the window is blinks or gaps
uint8 FROZEN=5         # a stream repeats one value
uint8 WARMING_UP=6     # too little history to say what chance is

std_msgs/Header header                # the window's end, a multiple of the hop
builtin_interfaces/Time window_start  # the window's start
builtin_interfaces/Time closed        # when the window stopped taking samples
builtin_interfaces/Duration hop       # how much later the next window ends
uint8 status                          # one of the constants above
float64 value                         # the index, in [0, 1]; with the default index 0.5 is chance
float64 distance                      # raw DTW distance between the two velocity traces
float64 cross_correlation             # peak correlation of the two velocity traces, in [-1, 1]
float64 lag_s                         # where that peak lies; positive when self leads
float64 valid_share                   # share of the window with usable gaze, of the worse stream
builtin_interfaces/Time partner_seen  # the partner's newest valid, changing sample; zero if none
uint64 samples_received               # samples of both streams since the node was activated
uint64 samples_ignored                # of those, the ones that came too late or were refused
# Since version 2
float64 joint_attention               # whether they look at the same objects; 0.5 is chance
float64 joint_lead                    # who is first at those objects: from 1 (self) to -1 (partner)
float64 held                          # what sets γ: value, or its last known value as that fades
float64 response                      # how the partner answers the robot's bids; 0.5 is chance
builtin_interfaces/Time turned_away   # until when self's camera was turned from the partner; or zero
