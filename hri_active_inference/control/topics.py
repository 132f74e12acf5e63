"""The topics between this package and a robot, relative to a namespace."""

JOINT_STATES = "joint_states"
TRAJECTORY = "joint_trajectory_controller/joint_trajectory"
SERVO_POSE = "servo_node/pose_target_cmds"
CONTACT = "contact"
HAND = "partner/hand"
OTHER_HAND = "partner/other_hand"
BUTTON = "partner/button"
DETECTIONS = "detections"
MARKERS = "markers"
EMPTY_OWN_AREA = "empty_own_area"  # a service of the controller's
HEARTBEATS = "watchdog/heartbeats"
GUARDED = "watchdog/guarded"
LOOK_AT = "look_at"
ROBOT_DESCRIPTION = "robot_description"

# Below the name of a joint_trajectory_controller, and of Servo.
FOLLOW_TRAJECTORY = "follow_joint_trajectory"
TRAJECTORY_TOPIC = "joint_trajectory"
CONTROLLER_STATE = "controller_state"
SPEED_SCALING = "speed_scaling_input"
SERVO_STATUS = "status"
