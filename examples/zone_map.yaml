heat_template_version: rocky

description: >
  The map says who the members are and where. Adding or dropping an entry adds
  or removes exactly that server.

parameters:
  nodes:
    type: json
    default: {'1': az1, '2': az2, '5': az2}

resources:
  cluster:
    type: OS::Contrib::ZonedResourceGroup
    properties:
      resource_def:
        type: OS::Nova::Server
        properties:
          name: node%index%
          availability_zone: {get_param: nodes}
          flavor: m1.small
          image: debian-12
          networks: [{network: private}]

outputs:
  ids: {value: {get_attr: [cluster, refs_map]}}
