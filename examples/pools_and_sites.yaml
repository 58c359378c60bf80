heat_template_version: rocky

description: >
  Workers in two sites, half in each. One zone holds two pools, one of which
  is exactly one large server.

parameters:
  count: {type: number, default: 6}

resources:
  workers:
    type: OS::Contrib::ZonedResourceGroup
    properties:
      count: {get_param: count}
      availability_zones: [az1-large, az1, az2, az3]
      zone_settings:
        az1-large:
          domain: [east]
          count: 1
          properties: {availability_zone: az1, flavor: m1.xlarge}
        az1: {domain: [east]}
        az2: {domain: [east]}
        az3: {domain: [west]}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: worker%index%
          flavor: m1.small
          image: debian-12
          networks: [{network: private}]

outputs:
  zones_map: {value: {get_attr: [workers, zones_map]}}
