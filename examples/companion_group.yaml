heat_template_version: rocky

description: >
  Database nodes that know their peers, and a proxy beside each, with the same
  number and zone.

parameters:
  count: {type: number, default: 3}
  zones: {type: comma_delimited_list, default: 'az1,az2,az3'}
  remove: {type: comma_delimited_list, default: ''}

resources:
  db:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      count: {get_param: count}
      start_index: 1
      availability_zones: {get_param: zones}
      rebalance: evacuate
      removal_policies: [{resource_list: {get_param: remove}}]
      resource_def:
        type: OS::Nova::Server
        properties:
          name: db%index%
          flavor: m1.large
          image: debian-12
          networks: [{network: private}]
          user_data_format: SOFTWARE_CONFIG

  proxies:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      resource_def:
        type: OS::Nova::Server
        properties:
          name: proxy%index%
          availability_zone: {get_attr: [db, zones_map]}
          flavor: m1.small
          image: debian-12
          networks: [{network: private}]

  write_peers:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      inputs: [{name: peers, type: Json}]
      config: |
        #!/bin/sh
        echo "$peers" > /etc/db-peers.json

  peers:
    type: OS::Heat::SoftwareDeploymentGroup
    properties:
      servers: {get_attr: [db, refs_map]}
      config: {get_resource: write_peers}
      input_values:
        peers: {get_attr: [db, attributes, first_address]}
