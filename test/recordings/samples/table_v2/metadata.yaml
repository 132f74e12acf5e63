rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    hri_aif_clock_offset_ns: '0'
  duration:
    nanoseconds: 38766666279
  files:
  - duration:
      nanoseconds: 38766666279
    message_count: 1024
    path: table_v2.mcap
    starting_time:
      nanoseconds_since_epoch: 101233333321
  message_count: 1024
  relative_file_paths:
  - table_v2.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 101233333321
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 10
    topic_metadata:
      name: /partner/gaze
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Gaze
      type_description_hash: 
        RIHS01_1b33889d6343cc781194629f368e80a0addf36199a2f6af4fcea83bb18085e7f
  - message_count: 8
    topic_metadata:
      name: /touches
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Touch
      type_description_hash: 
        RIHS01_a810257e48c588d702295dbec1c165d42086500040677ae03d86984f4bc18fbf
  - message_count: 1
    topic_metadata:
      name: /settings
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 1\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Settings
      type_description_hash: 
        RIHS01_fed705119977e9df415d8af9e22689eac4754114a74133c2358490921d142e1b
  - message_count: 30
    topic_metadata:
      name: /glances
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Glance
      type_description_hash: 
        RIHS01_0b1e1933e7893b56aa3835b2e2456d5c3adbabb47674c9a308899db7683e58c0
  - message_count: 603
    topic_metadata:
      name: /touch_sensing
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/TouchSensing
      type_description_hash: 
        RIHS01_43b81a2cab38f866808a9dd920f93814e38f639ce0b9d6cecd9bd7ca6eff0612
  - message_count: 270
    topic_metadata:
      name: /looks
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Look
      type_description_hash: 
        RIHS01_07ab07fac09339db21697458aa044d6ec23dbd6aa2e5aa7052a24ff9990ad610
  - message_count: 41
    topic_metadata:
      name: /object_events
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/ObjectEvent
      type_description_hash: 
        RIHS01_5dcf1e065f38e923b91eebceb66b58b013a88ab6c776283ee6e3b9ef41ff1bbb
  - message_count: 53
    topic_metadata:
      name: /claims
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Claim
      type_description_hash: 
        RIHS01_7da91edfa472ee1411dc8fba69b3ff9614530da643e1cbffa565d32fc12f7ebc
  - message_count: 2
    topic_metadata:
      name: /gaze_trust
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/TrustUpdate
      type_description_hash: 
        RIHS01_8a6dc3910d2da21f84b10f715cfae9bbcd0edd11a21f19e95ba374497a057d61
  - message_count: 6
    topic_metadata:
      name: /reaches
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Reach
      type_description_hash: 
        RIHS01_d1c08087057b9f073722c2de292308889b3b3b3df77dca794fbced7eed958714
  version: 8
