heat_template_version: rocky

description: A server whose port and volume outlive it.

parameters:
  name: {type: string}
  availability_zone: {type: string}
  volume_size: {type: number, default: 20}
  subnet: {type: string, default: private-subnet}
  address: {type: string, default: ''}

conditions:
  has_address: {not: {equals: [{get_param: address}, '']}}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: private
      fixed_ips:
        - if:
            - has_address
            - {subnet: {get_param: subnet}, ip_address: {get_param: address}}
            - {subnet: {get_param: subnet}}

  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      availability_zone: {get_param: availability_zone}
      flavor: m1.large
      image: debian-12
      networks: [{port: {get_resource: port}}]

  volume:
    type: OS::Cinder::Volume
    properties:
      name: {get_param: name}
      size: {get_param: volume_size}
      availability_zone: {get_param: availability_zone}

  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: volume}

outputs:
  volume_id: {value: {get_resource: volume}}
