# Each member of the group "web" waits for approval when its batch begins.
resource_registry:
  resources:
    web:
      '*': {hooks: pre-update}
