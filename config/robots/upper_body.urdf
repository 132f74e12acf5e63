<?xml version="1.0"?>
<!-- A small upper body on a column: a pan-tilt head with a camera, and two arms of seven joints
     with parallel grippers. base_link is level with the table top; x is forward and z is up. -->
<robot name="upper_body">
  <material name="eye"><color rgba="0.05 0.2 0.7 1"/></material>
  <link name="base_link">
    <inertial><origin xyz="0 0 0.33"/><mass value="20"/><inertia ixx="0.04" iyy="0.04" izz="0.04" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.33"/><geometry><box size="0.16 0.26 0.32"/></geometry></visual>
    <visual><origin xyz="0 0 -0.29"/><geometry><cylinder radius="0.06" length="0.92"/></geometry></visual>
    <collision><origin xyz="0 0 0.33"/><geometry><box size="0.16 0.26 0.32"/></geometry></collision>
    <collision><origin xyz="0 0 -0.29"/><geometry><cylinder radius="0.06" length="0.92"/></geometry></collision>
  </link>
  <link name="neck_link">
    <inertial><origin xyz="0 0 0.04"/><mass value="0.3"/><inertia ixx="0.0006" iyy="0.0006" izz="0.0006" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.03" length="0.08"/></geometry></visual>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.03" length="0.08"/></geometry></collision>
  </link>
  <joint name="head_pan_joint" type="revolute">
    <parent link="base_link"/><child link="neck_link"/><origin xyz="0 0 0.49"/>
    <axis xyz="0 0 1"/><limit lower="-1.5" upper="1.5" velocity="3" effort="5"/>
  </joint>
  <link name="head_link">
    <inertial><origin xyz="0.01 0 0.06"/><mass value="1"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.01 0 0.06"/><geometry><box size="0.14 0.16 0.13"/></geometry></visual>
    <visual><origin xyz="0.072 0.038 0.07"/><geometry><sphere radius="0.02"/></geometry><material name="eye"/></visual>
    <visual><origin xyz="0.072 -0.038 0.07"/><geometry><sphere radius="0.02"/></geometry><material name="eye"/></visual>
    <collision><origin xyz="0.01 0 0.06"/><geometry><box size="0.14 0.16 0.13"/></geometry></collision>
  </link>
  <joint name="head_tilt_joint" type="revolute">
    <parent link="neck_link"/><child link="head_link"/><origin xyz="0 0 0.09"/>
    <axis xyz="0 1 0"/><limit lower="-0.5" upper="1.1" velocity="3" effort="5"/>
  </joint>
  <link name="head_camera_optical_frame"/>
  <joint name="head_camera_joint" type="fixed">
    <parent link="head_link"/><child link="head_camera_optical_frame"/><origin xyz="0.085 0 0.07" rpy="-1.5707963 0 -1.5707963"/>
  </joint>

  <link name="left_shoulder_pitch_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.5"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="left_shoulder_pitch_joint" type="revolute">
    <parent link="base_link"/><child link="left_shoulder_pitch_link"/><origin xyz="0 0.19 0.44"/>
    <axis xyz="0 1 0"/><limit lower="-3" upper="1.2" velocity="3" effort="60"/>
  </joint>
  <link name="left_shoulder_roll_link">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.5"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.06"/><geometry><cylinder radius="0.038" length="0.08"/></geometry></visual>
    <collision><origin xyz="0 0 -0.06"/><geometry><cylinder radius="0.038" length="0.08"/></geometry></collision>
  </link>
  <joint name="left_shoulder_roll_joint" type="revolute">
    <parent link="left_shoulder_pitch_link"/><child link="left_shoulder_roll_link"/><origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.7" upper="1.9" velocity="3" effort="60"/>
  </joint>
  <link name="left_shoulder_yaw_link">
    <inertial><origin xyz="0 0 -0.11"/><mass value="1"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.11"/><geometry><cylinder radius="0.035" length="0.22"/></geometry></visual>
    <collision><origin xyz="0 0 -0.11"/><geometry><cylinder radius="0.035" length="0.22"/></geometry></collision>
  </link>
  <joint name="left_shoulder_yaw_joint" type="revolute">
    <parent link="left_shoulder_roll_link"/><child link="left_shoulder_yaw_link"/><origin xyz="0 0 -0.1"/>
    <axis xyz="0 0 1"/><limit lower="-2" upper="2" velocity="3" effort="40"/>
  </joint>
  <link name="left_elbow_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.6"/><inertia ixx="0.0012" iyy="0.0012" izz="0.0012" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.04"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.04"/></geometry></collision>
  </link>
  <joint name="left_elbow_joint" type="revolute">
    <parent link="left_shoulder_yaw_link"/><child link="left_elbow_link"/><origin xyz="0 0 -0.24"/>
    <axis xyz="0 1 0"/><limit lower="-2.5" upper="-0.05" velocity="3" effort="40"/>
  </joint>
  <link name="left_forearm_link">
    <inertial><origin xyz="0 0 -0.12"/><mass value="0.7"/><inertia ixx="0.0014" iyy="0.0014" izz="0.0014" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.12"/><geometry><cylinder radius="0.03" length="0.24"/></geometry></visual>
    <collision><origin xyz="0 0 -0.12"/><geometry><cylinder radius="0.03" length="0.24"/></geometry></collision>
  </link>
  <joint name="left_forearm_joint" type="revolute">
    <parent link="left_elbow_link"/><child link="left_forearm_link"/><origin xyz="0 0 -0.04"/>
    <axis xyz="0 0 1"/><limit lower="-2.8" upper="2.8" velocity="4" effort="20"/>
  </joint>
  <link name="left_wrist_pitch_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.3"/><inertia ixx="0.0006" iyy="0.0006" izz="0.0006" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.033"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.033"/></geometry></collision>
  </link>
  <joint name="left_wrist_pitch_joint" type="revolute">
    <parent link="left_forearm_link"/><child link="left_wrist_pitch_link"/><origin xyz="0 0 -0.26"/>
    <axis xyz="0 1 0"/><limit lower="-2.1" upper="2.1" velocity="4" effort="20"/>
  </joint>
  <link name="left_wrist_roll_link">
    <inertial><origin xyz="0 0 -0.05"/><mass value="0.4"/><inertia ixx="0.0008" iyy="0.0008" izz="0.0008" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.05"/><geometry><box size="0.04 0.11 0.03"/></geometry></visual>
    <visual><origin xyz="0 0 -0.018"/><geometry><cylinder radius="0.025" length="0.036"/></geometry></visual>
    <collision><origin xyz="0 0 -0.05"/><geometry><box size="0.04 0.11 0.03"/></geometry></collision>
    <collision><origin xyz="0 0 -0.018"/><geometry><cylinder radius="0.025" length="0.036"/></geometry></collision>
  </link>
  <joint name="left_wrist_roll_joint" type="revolute">
    <parent link="left_wrist_pitch_link"/><child link="left_wrist_roll_link"/><origin xyz="0 0 -0.03"/>
    <axis xyz="0 0 1"/><limit lower="-2.9" upper="2.9" velocity="4" effort="10"/>
  </joint>
  <link name="left_finger_link">
    <inertial><origin xyz="0 0.005 -0.04"/><mass value="0.05"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></visual>
    <collision><origin xyz="0 0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="left_finger_joint" type="prismatic">
    <parent link="left_wrist_roll_link"/><child link="left_finger_link"/><origin xyz="0 0 -0.065"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.045" velocity="0.1" effort="40"/>
  </joint>
  <link name="left_thumb_link">
    <inertial><origin xyz="0 -0.005 -0.04"/><mass value="0.05"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></visual>
    <collision><origin xyz="0 -0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="left_thumb_joint" type="prismatic">
    <parent link="left_wrist_roll_link"/><child link="left_thumb_link"/><origin xyz="0 0 -0.065"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.045" velocity="0.1" effort="40"/>
    <mimic joint="left_finger_joint"/>
  </joint>

  <link name="right_shoulder_pitch_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.5"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="right_shoulder_pitch_joint" type="revolute">
    <parent link="base_link"/><child link="right_shoulder_pitch_link"/><origin xyz="0 -0.19 0.44"/>
    <axis xyz="0 1 0"/><limit lower="-3" upper="1.2" velocity="3" effort="60"/>
  </joint>
  <link name="right_shoulder_roll_link">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.5"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.06"/><geometry><cylinder radius="0.038" length="0.08"/></geometry></visual>
    <collision><origin xyz="0 0 -0.06"/><geometry><cylinder radius="0.038" length="0.08"/></geometry></collision>
  </link>
  <joint name="right_shoulder_roll_joint" type="revolute">
    <parent link="right_shoulder_pitch_link"/><child link="right_shoulder_roll_link"/><origin xyz="0 0 0"/>
    <axis xyz="-1 0 0"/><limit lower="-0.7" upper="1.9" velocity="3" effort="60"/>
  </joint>
  <link name="right_shoulder_yaw_link">
    <inertial><origin xyz="0 0 -0.11"/><mass value="1"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.11"/><geometry><cylinder radius="0.035" length="0.22"/></geometry></visual>
    <collision><origin xyz="0 0 -0.11"/><geometry><cylinder radius="0.035" length="0.22"/></geometry></collision>
  </link>
  <joint name="right_shoulder_yaw_joint" type="revolute">
    <parent link="right_shoulder_roll_link"/><child link="right_shoulder_yaw_link"/><origin xyz="0 0 -0.1"/>
    <axis xyz="0 0 -1"/><limit lower="-2" upper="2" velocity="3" effort="40"/>
  </joint>
  <link name="right_elbow_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.6"/><inertia ixx="0.0012" iyy="0.0012" izz="0.0012" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.04"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.04"/></geometry></collision>
  </link>
  <joint name="right_elbow_joint" type="revolute">
    <parent link="right_shoulder_yaw_link"/><child link="right_elbow_link"/><origin xyz="0 0 -0.24"/>
    <axis xyz="0 1 0"/><limit lower="-2.5" upper="-0.05" velocity="3" effort="40"/>
  </joint>
  <link name="right_forearm_link">
    <inertial><origin xyz="0 0 -0.12"/><mass value="0.7"/><inertia ixx="0.0014" iyy="0.0014" izz="0.0014" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.12"/><geometry><cylinder radius="0.03" length="0.24"/></geometry></visual>
    <collision><origin xyz="0 0 -0.12"/><geometry><cylinder radius="0.03" length="0.24"/></geometry></collision>
  </link>
  <joint name="right_forearm_joint" type="revolute">
    <parent link="right_elbow_link"/><child link="right_forearm_link"/><origin xyz="0 0 -0.04"/>
    <axis xyz="0 0 -1"/><limit lower="-2.8" upper="2.8" velocity="4" effort="20"/>
  </joint>
  <link name="right_wrist_pitch_link">
    <inertial><origin xyz="0 0 0"/><mass value="0.3"/><inertia ixx="0.0006" iyy="0.0006" izz="0.0006" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.033"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.033"/></geometry></collision>
  </link>
  <joint name="right_wrist_pitch_joint" type="revolute">
    <parent link="right_forearm_link"/><child link="right_wrist_pitch_link"/><origin xyz="0 0 -0.26"/>
    <axis xyz="0 1 0"/><limit lower="-2.1" upper="2.1" velocity="4" effort="20"/>
  </joint>
  <link name="right_wrist_roll_link">
    <inertial><origin xyz="0 0 -0.05"/><mass value="0.4"/><inertia ixx="0.0008" iyy="0.0008" izz="0.0008" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.05"/><geometry><box size="0.04 0.11 0.03"/></geometry></visual>
    <visual><origin xyz="0 0 -0.018"/><geometry><cylinder radius="0.025" length="0.036"/></geometry></visual>
    <collision><origin xyz="0 0 -0.05"/><geometry><box size="0.04 0.11 0.03"/></geometry></collision>
    <collision><origin xyz="0 0 -0.018"/><geometry><cylinder radius="0.025" length="0.036"/></geometry></collision>
  </link>
  <joint name="right_wrist_roll_joint" type="revolute">
    <parent link="right_wrist_pitch_link"/><child link="right_wrist_roll_link"/><origin xyz="0 0 -0.03"/>
    <axis xyz="0 0 -1"/><limit lower="-2.9" upper="2.9" velocity="4" effort="10"/>
  </joint>
  <link name="right_finger_link">
    <inertial><origin xyz="0 0.005 -0.04"/><mass value="0.05"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></visual>
    <collision><origin xyz="0 0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="right_finger_joint" type="prismatic">
    <parent link="right_wrist_roll_link"/><child link="right_finger_link"/><origin xyz="0 0 -0.065"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.045" velocity="0.1" effort="40"/>
  </joint>
  <link name="right_thumb_link">
    <inertial><origin xyz="0 -0.005 -0.04"/><mass value="0.05"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></visual>
    <collision><origin xyz="0 -0.005 -0.04"/><geometry><box size="0.022 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="right_thumb_joint" type="prismatic">
    <parent link="right_wrist_roll_link"/><child link="right_thumb_link"/><origin xyz="0 0 -0.065"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.045" velocity="0.1" effort="40"/>
    <mimic joint="right_finger_joint"/>
  </joint>
</robot>
