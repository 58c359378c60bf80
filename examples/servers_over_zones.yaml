heat_template_version: rocky

description: Web servers spread over availability zones.

parameters:
  count: {type: number, default: 4}
  zones: {type: comma_delimited_list, default: 'az1,az2,az3'}
  rebalance: {type: string, default: none}
  remove: {type: comma_delimited_list, default: ''}
  protect: {type: comma_delimited_list, default: ''}
  image: {type: string, default: debian-12}
  max_updated: {type: string, default: all}
  auto_repair: {type: boolean, default: false}

resources:
  web:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update:
        max_batch_size: 2
        min_in_service: 3
        zone_by_zone: true
        max_updated: {get_param: max_updated}
    properties:
      count: {get_param: count}
      start_index: 1
      availability_zones: {get_param: zones}
      zone_failover: true
      auto_repair: {get_param: auto_repair}
      rebalance: {get_param: rebalance}
      protected_members: {get_param: protect}
      removal_policies: [{resource_list: {get_param: remove}}]
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web%index%
          flavor: m1.small
          image: {get_param: image}
          image_update_policy: REPLACE
          networks: [{network: private}]

outputs:
  zones_map: {value: {get_attr: [web, zones_map]}}
