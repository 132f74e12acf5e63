# What a node runs with from this stamp on. Latched, so that every recording holds it.

std_msgs/Header header  # since when it is in force
string source           # "synchrony" or "inference"
uint32 revision         # counts that node's changes, from 1
string partner_id       # whose beliefs are in use; empty if nobody was named
string parameters       # a JSON object of every parameter
string beliefs          # a belief file's text when beliefs were set; empty when they carry on
# Since version 2
string run_id           # new at each activation of that node; revisions count within a run
