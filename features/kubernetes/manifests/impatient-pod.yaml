# It leaves node-2 soon after that is lost.
apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  nodeName: node-2
  tolerations:
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 2}
  containers:
    - name: app
      image: righting.test/app:1
      command: [/workload, serve]
