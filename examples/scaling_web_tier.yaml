heat_template_version: rocky

description: A web tier that grows, shrinks and heals on a webhook or an alarm.

resources:
  web:
    type: OS::Contrib::ZonedResourceGroup
    properties:
      count: 3
      min_size: 2
      max_size: 9
      start_index: 1
      availability_zones: [az1, az2, az3]
      zone_failover: true
      auto_repair: true
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web%index%
          flavor: m1.small
          image: debian-12
          networks: [{network: private}]

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 2

  shrink:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1
      cooldown: 300

  repair:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 0

outputs:
  repair_url: {value: {get_attr: [repair, alarm_url]}}
  size: {value: {get_attr: [web, current_size]}}
  grow_url: {value: {get_attr: [grow, alarm_url]}}
