/**:
  ros__parameters: {}
