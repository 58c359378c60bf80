heat_template_version: rocky

description: >
  A server that joins a load balancer's pool once it is up, and leaves the pool
  before anything happens to it.

parameters:
  name: {type: string}
  availability_zone: {type: string}
  pool: {type: string}
  image: {type: string}
  flavor: {type: string, default: m1.small}
  network: {type: string, default: private}

resources:
  # Heat takes the ports from a server before it builds its replacement, which
  # would leave a dead address in the pool. A group of one is replaced without
  # that, whenever its index_var changes. List there whatever would otherwise
  # replace, rebuild or resize the server.
  server:
    type: OS::Heat::ResourceGroup
    properties:
      index_var:
        list_join:
          - /
          - - {get_param: availability_zone}
            - {get_param: flavor}
            - {get_param: image}
            - {get_param: network}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: {get_param: name}
          availability_zone: {get_param: availability_zone}
          flavor: {get_param: flavor}
          image: {get_param: image}
          networks: [{network: {get_param: network}}]

  membership:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      address: {get_attr: [server, resource.0.networks, {get_param: network}, 0]}
      protocol_port: 80
