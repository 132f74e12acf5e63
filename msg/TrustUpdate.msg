# How far a partner's gaze foretells their hand. The inference node saves it with their beliefs.

std_msgs/Header header  # when it was learned
string partner_id       # whose it is; empty for a stranger
float64 foretold        # a fading count of their reaches that followed their gaze
float64 not_foretold    # the same, of those that did not
