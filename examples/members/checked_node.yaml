heat_template_version: rocky

description: A server that is not complete until its service answers.

parameters:
  name: {type: string}
  availability_zone: {type: string}
  image: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      availability_zone: {get_param: availability_zone}
      flavor: m1.small
      image: {get_param: image}
      networks: [{network: private}]
      user_data_format: SOFTWARE_CONFIG

  check:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      config: |
        #!/bin/sh
        curl --fail --retry 60 --retry-delay 5 --retry-all-errors http://localhost/health

  healthy:
    type: OS::Heat::SoftwareDeployment
    properties:
      server: {get_resource: server}
      config: {get_resource: check}
      # A rebuilt server keeps its ID, so this is what runs the check again.
      input_values: {image: {get_param: image}}
