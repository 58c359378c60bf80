heat_template_version: rocky

description: >
  The servers of servers_over_zones.yaml in a stock ResourceGroup. Updating
  that stack to this template replaces none of them.

parameters:
  count: {type: number, default: 4}
  image: {type: string, default: debian-12}
  zones_map:
    type: json
    description: The given_zones attribute of the zoned group.
    default: {'0': az1, '1': az2, '2': az3, '3': az1}

resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web%index%
          flavor: m1.small
          image: {get_param: image}
          image_update_policy: REPLACE
          networks: [{network: private}]
          # This spells out a call of Fn::Select, which the group's nested
          # stack evaluates once %index% has been replaced.
          availability_zone:
            map_replace:
              - select: ['%index%', {get_param: zones_map}]
              - keys: {select: 'Fn::Select'}
