# A participant's answer to one question of a study's design.

std_msgs/Header header  # when it was handed in
string session          # the session that it followed
string participant      # who answered
string question_id      # the question's name in the design
string question         # its words
string text             # the answer as it was entered; empty if the question was skipped
bool has_value          # value is set
float64 value           # the answer as a number, if the question is a scale
