heat_template_version: rocky

description: Servers named db01, db02 and db03, without zones.

resources:
  db:
    type: OS::Contrib::ZonedResourceGroup
    properties:
      count: 3
      start_index: 1
      index_width: 2
      resource_def:
        type: OS::Nova::Server
        properties:
          name: db%index%
          flavor: m1.small
          image: debian-12
          networks: [{network: private}]

outputs:
  member_names: {value: {get_attr: [db, member_names]}}
