{apiVersion: v1, kind: ConfigMap, metadata: {name: greeting, labels: {echo: "true"}}}
