{apiVersion: x.test/v1, kind: Db, metadata: {name: d}, spec: {size: 1}}
