paper: &paper
  reduced: false
  limit: 1800
  # The last 5,000 training images validate.
  rows: &rows {train: 55000, validation: 5000, test: 10000, watched: 500}
  # Each way gets the rate and the momentum with which it takes the fewest steps, under `most`.
  settling: &settling
    layers: 20
    width: 64
    rows: 64
    seeds: 5
    ways:
      On the errors: {method: errors, rates: [0.16, 0.14, 0.18, 0.12], momenta: [0], most: 64}
      On the values: {method: values, rates: [0.5, 0.52, 0.55, 0.45], momenta: [0], most: 1024}
      On the errors, with momentum:
        {method: errors, rates: [0.16, 0.2, 0.12], momenta: [0.4, 0.2], most: 64}
      On the values, with momentum:
        {method: values, rates: [0.8, 0.9, 0.6], momenta: [0.7, 0.6, 0.8], most: 1024}
  parts:
    deep:
      seeds: [0, 1, 2]
      settings: [mnist]
      methods:
        On the errors: &errors
          adapter: layers
          options: &by_errors
            hidden: [64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64]
            learning_rate: 3.0e-3
            anneal: true
            batch: 256
            epochs: 2
            relaxation: {method: errors, steps: 2, rate: 0.001}
        On the values: &values
          adapter: layers
          options: &by_values {<<: *by_errors, relaxation: {steps: 40, rate: 0.2}}
        Back-propagation: &backpropagation
          adapter: layers
          options: &by_autograd {<<: *by_errors, relaxation: null}
    tuning:
      seeds: [100]
      settings: [mnist]
      methods:
        On the errors: {<<: *errors, grid: &rates {learning_rate: [1.0e-3, 3.0e-3, 1.0e-2]}}
        On the values: {<<: *values, grid: *rates}
        Back-propagation: {<<: *backpropagation, grid: *rates}
    precisions:
      seeds: [0, 1]
      settings: [mnist]
      methods:
        784-128-128-10: &shallow
          adapter: layers
          options: &ten_epochs
            {hidden: [128, 128], energy: gaussian, learning_rate: 1.0e-3, batch: 128, epochs: 10,
             relaxation: {steps: 8, rate: 0.1}}
          grid: {learn_precision: [false, true]}
    bfloat16:
      seeds: [0, 1, 2]
      settings: [mnist]
      methods:
        2,000 neurons:
          adapter: pc_classifier
          options:
            {hidden: [1206], activation: relu, start: forward, steps: 3, rate: 0.5,
             learning_rate: 1.0e-4, anneal: true, batch: 128, epochs: 1}
          grid: &products {products: [float32, bfloat16]}
        six clusters: &clusters
          adapter: pc_classifier
          options: &six
            hidden: [128, 128, 128, 128]
            activation: gelu
            contrast: 3
            start: forward
            steps: 8
            rate: 0.5
            learning_rate: 4.0e-4
            anneal: true
            batch: 128
            epochs: 1
            structure: {learning_rate: 2.0e-4, l1: 8.0e-4, acyclicity: 40, start: 0.3}
          grid: *products

full: *paper

quick:
  reduced: true
  limit: 300
  rows: {<<: *rows, validation: 500, test: 2000}
  settling:
    <<: *settling
    seeds: 1
    ways:
      On the errors: {method: errors, rates: [0.16], momenta: [0], most: 64}
      On the values: {method: values, rates: [0.5], momenta: [0], most: 1024}
  parts:
    deep:
      seeds: [0]
      settings: [mnist]
      methods:
        On the errors: {<<: *errors, options: {<<: *by_errors, epochs: 0.3}}
        On the values: {<<: *values, options: {<<: *by_values, epochs: 0.3}}
        Back-propagation: {<<: *backpropagation, options: {<<: *by_autograd, epochs: 0.3}}
    precisions:
      seeds: [0]
      settings: [mnist]
      methods:
        784-128-128-10: {<<: *shallow, options: {<<: *ten_epochs, epochs: 0.2}}
    bfloat16:
      seeds: [0]
      settings: [mnist]
      methods:
        six clusters: {<<: *clusters, options: {<<: *six, epochs: 0.2}}
