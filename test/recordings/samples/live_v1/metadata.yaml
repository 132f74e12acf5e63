rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    hri_aif_clock_offset_ns: '0'
  duration:
    nanoseconds: 130835396832
  files:
  - duration:
      nanoseconds: 130835396832
    message_count: 5473
    path: live_v1.mcap
    starting_time:
      nanoseconds_since_epoch: 1799105270836788568
  message_count: 5473
  relative_file_paths:
  - live_v1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1799105270836788568
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 2635
    topic_metadata:
      name: /self/gaze
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Gaze
      type_description_hash: 
        RIHS01_50a0d6c6da196ebfe7279e939fd3507f9f60433fe4b0c13eed777febbea646a4
  - message_count: 2635
    topic_metadata:
      name: /partner/gaze
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Gaze
      type_description_hash: 
        RIHS01_50a0d6c6da196ebfe7279e939fd3507f9f60433fe4b0c13eed777febbea646a4
  - message_count: 167
    topic_metadata:
      name: /synchrony
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Synchrony
      type_description_hash: 
        RIHS01_d45180f21aa917b3525c0d386a68fbbf64e8ee0389955b52e784443f64aee3af
  - message_count: 2
    topic_metadata:
      name: /settings
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 1\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Settings
      type_description_hash: 
        RIHS01_950e94a71f4151322e9204e341dec3bda3a2da9630aa3fbe9a48f6260d2454e3
  - message_count: 8
    topic_metadata:
      name: /object_events
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/ObjectEvent
      type_description_hash: 
        RIHS01_762bf618798a4a830cdcaae19ad4a5ebe662d72d12624e5e3c6043247acfd325
  - message_count: 8
    topic_metadata:
      name: /intentions
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Intention
      type_description_hash: 
        RIHS01_269ff0b4300c071cf34a996c23e5bcc4a3cf18cc960766cc684e6e6876bb6651
  - message_count: 6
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
  - message_count: 8
    topic_metadata:
      name: /outcomes
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 100\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: hri_active_inference/msg/Outcome
      type_description_hash: 
        RIHS01_ee3da568300b0656ff9f7f648117b247f4407aee2c7e8bf12c38250af939b3d2
  - message_count: 4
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
