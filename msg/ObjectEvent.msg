# An object has appeared, and either partner may take it. It opens one trial.

std_msgs/Header header                # when it appeared; the frame of pose, empty if it has none
string event_id                       # unique to this trial; a repeat is ignored
string object_id                      # what beliefs are kept by: the same in every trial
geometry_msgs/Pose pose               # where the object is
builtin_interfaces/Duration duration  # how long it is shown; must be positive
bool has_prior                        # prior is set
float64 prior                         # probability, before any trial, that the object is ours
string[] features                     # categories or traits that carry over to unseen objects
Label[] labels                        # free notes for analysis; no model reads them
# Since version 2
string instance_id                    # the object itself, if it may be offered again; may be empty
uint32 rank                           # of several alike: 1 for the first that we would take; else 0
uint32 last_rank                      # the rank of the last of those that still lie there
