heat_template_version: rocky

description: Workers that are drained before they are replaced or removed.

parameters:
  count: {type: number, default: 3}
  image: {type: string, default: debian-12}

resources:
  workers:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      count: {get_param: count}
      start_index: 1
      availability_zones: [az1, az2, az3]
      resource_def:
        type: members/drained_node.yaml
        properties:
          name: worker%index%
          image: {get_param: image}
