apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: copier}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, watch, create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: copier}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: copier}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: copier}
spec:
  selector: {matchLabels: {app: copier}}
  template:
    metadata: {labels: {app: copier}}
    spec:
      containers:
      - {name: proxy, image: proxy, args: [--wrong]}
      - name: copier
        image: copier
        command: [/copier]
        args: ["--in=$(WHERE)", "$$(WHERE)", "$(NONE)", "${COUNT:=3}"]
        resources: {limits: {memory: 64Mi}}
        envFrom: [{prefix: FROM_, configMapRef: {name: settings}}]
        env:
        - {name: WHERE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
        - {name: MIB, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: OPTIONAL, valueFrom: {secretKeyRef: {name: absent, key: a, optional: true}}}
        volumeMounts:
        - {name: settings, mountPath: /etc/all}
        - {name: settings, mountPath: /etc/one, subPath: colour}
        - {name: data, mountPath: /data}
      volumes:
      - {name: settings, configMap: {name: settings}}
      - {name: data, emptyDir: {}}
