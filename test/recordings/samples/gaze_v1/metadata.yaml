rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    hri_aif_clock_offset_ns: '0'
  duration:
    nanoseconds: 11933333333
  files:
  - duration:
      nanoseconds: 11933333333
    message_count: 360
    path: gaze_v1.db3
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 360
  relative_file_paths:
  - gaze_v1.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 180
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
  - message_count: 180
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
  version: 8
