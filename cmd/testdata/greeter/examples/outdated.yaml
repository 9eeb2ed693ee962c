apiVersion: example.com/v1
kind: Greeting
metadata: {name: old}
spec: {loud: true}
