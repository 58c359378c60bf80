heat_template_version: rocky

description: Each member is a template that holds a server, its port and its volume.

resources:
  nodes:
    type: OS::Contrib::ZonedResourceGroup
    properties:
      count: 3
      availability_zones: [az1, az2, az3]
      resource_def:
        type: members/node.yaml
        properties:
          name: node%index%
          volume_size: [100, 20, 20]

outputs:
  volumes: {value: {get_attr: [nodes, attributes, volume_id]}}
