heat_template_version: rocky

description: One server for each name, over a shorter list of zones.

resources:
  hosts:
    type: OS::Contrib::ZonedResourceGroup
    properties:
      count: 5
      resource_def:
        type: OS::Nova::Server
        properties:
          name: [alder, birch, cedar, elm, fir]
          availability_zone: [az1, az2]
          flavor: m1.small
          image: debian-12
          networks: [{network: private}]

outputs:
  names_by_zone: {value: {get_attr: [hosts, attributes_by_zone, name]}}
