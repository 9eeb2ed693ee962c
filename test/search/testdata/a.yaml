{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {colour: red, image: "app:1"}}
