# The objects on the table now.

std_msgs/Header header  # as of when, and the frame of every pose
SceneObject[] objects   # one for each object
