{apiVersion: x.test/v1, kind: Db, metadata: {name: e}, spec: {size: 1}}
