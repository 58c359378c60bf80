heat_template_version: rocky

description: >
  Nine database nodes, three to a zone. Each has a volume, and a fixed address
  in its zone's subnet.

resources:
  db:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1, zone_by_zone: true}
    properties:
      start_index: 1
      availability_zones: [az1, az2, az3]
      zone_settings:
        az1:
          count: 3
          properties:
            subnet: db-az1
            address: [10.0.1.11, 10.0.1.12, 10.0.1.13]
        az2:
          count: 3
          properties:
            subnet: db-az2
            address: [10.0.2.11, 10.0.2.12, 10.0.2.13]
        az3:
          count: 3
          properties:
            subnet: db-az3
            address: [10.0.3.11, 10.0.3.12, 10.0.3.13]
      resource_def:
        type: members/node.yaml
        properties:
          name: db-%zone%-%zone_index%
          volume_size: 100

outputs:
  nodes: {value: {get_attr: [db, refs_map]}}
