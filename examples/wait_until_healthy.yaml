heat_template_version: rocky

description: A rollout that goes on only once the last node is healthy.

parameters:
  count: {type: number, default: 3}
  image: {type: string, default: debian-12}

resources:
  app:
    type: OS::Contrib::ZonedResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      count: {get_param: count}
      start_index: 1
      availability_zones: [az1, az2, az3]
      resource_def:
        type: members/checked_node.yaml
        properties:
          name: app%index%
          image: {get_param: image}
