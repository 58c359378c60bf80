heat_template_version: rocky

description: A server that hands over its work before it is deleted.

parameters:
  name: {type: string}
  availability_zone: {type: string}
  image: {type: string}

resources:
  # Heat takes the ports from a server before it builds its replacement, so it
  # could not answer the drain. A group of one is replaced without that,
  # whenever its index_var changes.
  server:
    type: OS::Heat::ResourceGroup
    properties:
      index_var:
        list_join: [/, [{get_param: availability_zone}, {get_param: image}]]
      resource_def:
        type: OS::Nova::Server
        properties:
          name: {get_param: name}
          availability_zone: {get_param: availability_zone}
          flavor: m1.small
          image: {get_param: image}
          networks: [{network: private}]
          user_data_format: SOFTWARE_CONFIG

  script:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      config: |
        #!/bin/sh
        systemctl stop worker.service

  # Heat routes a signal by resource name, so a plain deployment's replacement
  # would get the old server's answer. This names each after its server's ID.
  drain:
    type: OS::Heat::SoftwareDeploymentGroup
    properties:
      actions: [DELETE]
      config: {get_resource: script}
      servers:
        map_replace:
          - id: {get_attr: [server, refs, 0]}
          - keys: {id: {get_attr: [server, refs, 0]}}
