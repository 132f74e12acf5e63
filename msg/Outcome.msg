# A closed trial. It is published after the beliefs that it changed were saved.

std_msgs/Header header    # when the trial closed
string event_id           # the trial
string object_id          # the object
string partner_id         # whose beliefs these are; empty if nobody was named
bool self_touched         # self made contact
bool partner_touched      # the partner made contact
float64 self_rt_s         # from the onset to self's contact; NaN without one
float64 partner_rt_s      # from the onset to the partner's contact; NaN without one
bool agreement            # exactly one of the two touched
bool learned              # the model learned from this trial
string reason             # why it did or did not: one of the words in docs/interfaces.md
Belief[] beliefs          # the beliefs about this object afterwards
uint32 settings_revision  # the Settings that were in force
# Since version 2
bool late                 # synchrony came late, so offline evaluation may differ
