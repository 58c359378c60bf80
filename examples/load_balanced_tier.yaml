heat_template_version: rocky

description: >
  A web tier behind Octavia. Each member holds its own place in the pool, so
  the pool follows every scaling, rollout and move as it happens.

parameters:
  image: {type: string, default: debian-12}
  zones: {type: comma_delimited_list, default: [az1, az2, az3]}
  subnet: {type: string, default: private-subnet}

resources:
  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_param: subnet}

  listener:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: balancer}
      protocol: HTTP
      protocol_port: 80

  pool:
    type: OS::Octavia::Pool
    properties:
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN

  monitor:
    type: OS::Octavia::HealthMonitor
    properties:
      pool: {get_resource: pool}
      type: HTTP
      delay: 5
      timeout: 3
      max_retries: 3

  web:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 2, min_in_service: 3}
    properties:
      count: 3
      min_size: 3
      max_size: 9
      start_index: 1
      availability_zones: {get_param: zones}
      zone_failover: true
      rebalance: evacuate
      resource_def:
        type: members/pool_node.yaml
        properties:
          name: web%index%
          image: {get_param: image}
          pool: {get_resource: pool}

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

outputs:
  grow_url: {value: {get_attr: [grow, alarm_url]}}
  shrink_url: {value: {get_attr: [shrink, alarm_url]}}
