heat_template_version: rocky

description: A server whose port and volume outlive it.

parameters:
  name: {type: string}
  availability_zone: {type: string}
  volume_size: {type: number, default: 20}
  volume_zone:
    type: string
    default: ''
    description: Cinder's zone, if it has none of the same name as Nova's.
  flavor: {type: string, default: m1.large}
  image: {type: string, default: debian-12}
  network: {type: string, default: private}
  subnet: {type: string, default: private-subnet}
  address: {type: string, default: ''}

conditions:
  has_address: {not: {equals: [{get_param: address}, '']}}
  has_volume_zone: {not: {equals: [{get_param: volume_zone}, '']}}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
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
      flavor: {get_param: flavor}
      image: {get_param: image}
      networks: [{port: {get_resource: port}}]

  volume:
    type: OS::Cinder::Volume
    properties:
      name: {get_param: name}
      size: {get_param: volume_size}
      availability_zone:
        if:
          - has_volume_zone
          - {get_param: volume_zone}
          - {get_param: availability_zone}

  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: volume}

outputs:
  volume_id: {value: {get_resource: volume}}
