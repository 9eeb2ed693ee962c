# Requests with the answers of kube-apiserver. A case with a patch is created first, and the answer is the merge patch's.
# "cause" is a field that the refusal names, and "has" gives values in what is returned.
- name: two mounts at one path
  code: 422
  cause: spec.template.spec.containers[0].volumeMounts[1].mountPath
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", volumeMounts: [{name: v, mountPath: "/a"}, {name: w, mountPath: "/a"}]}], volumes: [{name: v, emptyDir: {}}, {name: w, emptyDir: {}}]}}}}
- name: a Secret volume with no name
  code: 422
  cause: spec.template.spec.volumes[0].secret.secretName
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], volumes: [{name: v, secret: {}}]}}}}
- name: a claim volume with no name
  code: 422
  cause: spec.template.spec.volumes[0].persistentVolumeClaim.claimName
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], volumes: [{name: v, persistentVolumeClaim: {claimName: ""}}]}}}}
- name: an absolute subPath
  code: 422
  cause: spec.template.spec.containers[0].volumeMounts.subPath
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", volumeMounts: [{name: v, mountPath: "/a", subPath: "/x"}]}], volumes: [{name: v, emptyDir: {}}, {name: w, emptyDir: {}}]}}}}
- name: a secretKeyRef with no name
  code: 422
  cause: spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", env: [{name: A, valueFrom: {secretKeyRef: {name: "", key: k}}}]}]}}}}
- name: an empty valueFrom
  code: 422
  cause: spec.template.spec.containers[0].env[0].valueFrom
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", env: [{name: A, valueFrom: {}}]}]}}}}
- name: an envFrom with no name
  code: 422
  cause: spec.template.spec.containers[0].envFrom[0].secretRef.name
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", envFrom: [{secretRef: {name: ""}}]}]}}}}
- name: a probe with port 0
  code: 422
  cause: spec.template.spec.containers[0].readinessProbe.httpGet.port
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", readinessProbe: {httpGet: {port: 0}}}]}}}}
- name: a probe scheme in lower case
  code: 422
  cause: spec.template.spec.containers[0].readinessProbe.httpGet.scheme
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", readinessProbe: {httpGet: {port: 80, scheme: https}}}]}}}}
- name: a probe on an init container
  code: 422
  cause: spec.template.spec.initContainers[0].readinessProbe
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], initContainers: [{name: i, image: "i:1", readinessProbe: {httpGet: {port: 80}}}]}}}}
- name: a GPU request with no limit
  code: 422
  cause: spec.template.spec.containers[0].resources.limits
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", resources: {requests: {nvidia.com/gpu: "1"}}}]}}}}
- name: one host port twice
  code: 422
  cause: spec.template.spec.containers[0].ports[1].hostPort
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", ports: [{containerPort: 1, hostPort: 80}, {containerPort: 2, hostPort: 80}]}]}}}}
- name: a negative runAsUser
  code: 422
  cause: spec.template.spec.securityContext.runAsUser
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], securityContext: {runAsUser: -1}}}}}
- name: anti-affinity with no topologyKey
  code: 422
  cause: spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "", labelSelector: {}}]}}}}}}
- name: node affinity with no terms
  code: 422
  cause: spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}}}}}
- name: a spread with maxSkew 0
  code: 422
  cause: spec.template.spec.topologySpreadConstraints[0].maxSkew
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], topologySpreadConstraints: [{maxSkew: 0, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}}}}
- name: dnsPolicy None with no config
  code: 422
  cause: spec.template.spec.dnsConfig
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], dnsPolicy: None}}}}
- name: maxUnavailable over 100%
  code: 422
  cause: spec.strategy.rollingUpdate.maxUnavailable
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}]}}, strategy: {rollingUpdate: {maxUnavailable: "150%"}}}}
- name: a negative partition
  code: 422
  cause: spec.updateStrategy.rollingUpdate.partition
  object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}]}}, updateStrategy: {rollingUpdate: {partition: -1}}}}
- name: an unknown retention policy
  code: 422
  cause: spec.persistentVolumeClaimRetentionPolicy.whenDeleted
  object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}]}}, persistentVolumeClaimRetentionPolicy: {whenDeleted: delete}}}
- name: a DaemonSet with surge and unavailability
  code: 422
  cause: spec.updateStrategy.rollingUpdate.maxSurge
  object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: x}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}]}}, updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}}}
- name: a Job with an unknown completionMode
  code: 422
  cause: spec.completionMode
  object: {apiVersion: batch/v1, kind: Job, metadata: {name: x}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}, completionMode: indexed}}
- name: a schedule of six fields
  code: 422
  cause: spec.schedule
  object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: x}, spec: {schedule: "0 0 0 * * *", jobTemplate: {spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}}}}
- name: a time zone in the schedule
  code: 422
  cause: spec.schedule
  object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: x}, spec: {schedule: "TZ=UTC 0 0 * * *", jobTemplate: {spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}}}}
- name: a cluster IP out of range
  code: 422
  cause: spec.clusterIPs
  object: {apiVersion: v1, kind: Service, metadata: {name: x}, spec: {ports: [{port: 80}], clusterIP: "192.0.2.1"}}
- name: source ranges on a ClusterIP Service
  code: 422
  cause: spec.LoadBalancerSourceRanges
  object: {apiVersion: v1, kind: Service, metadata: {name: x}, spec: {ports: [{port: 80}], loadBalancerSourceRanges: ["10.0.0.0/8"]}}
- name: allocateLoadBalancerNodePorts on a ClusterIP Service
  code: 422
  cause: spec.allocateLoadBalancerNodePorts
  object: {apiVersion: v1, kind: Service, metadata: {name: x}, spec: {ports: [{port: 80}], allocateLoadBalancerNodePorts: true}}
- name: an external name that is a URL
  code: 422
  cause: spec.externalName
  object: {apiVersion: v1, kind: Service, metadata: {name: x}, spec: {ports: [{port: 80}], type: ExternalName, externalName: "https://a.example"}}
- name: a claim with a class in upper case
  code: 422
  cause: spec.storageClassName
  object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, storageClassName: Fast}}
- name: a volume with no source
  code: 422
  cause: spec
  object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: x}, spec: {capacity: {storage: "1Gi"}, accessModes: [ReadWriteOnce]}}
- name: a pull Secret that is not JSON
  code: 422
  cause: data[.dockerconfigjson]
  object: {apiVersion: v1, kind: Secret, metadata: {name: x}, type: kubernetes.io/dockerconfigjson, stringData: {".dockerconfigjson": x}}
- name: an Ingress with no pathType
  code: 422
  cause: spec.rules[0].http.paths[0].pathType
  object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: x}, spec: {rules: [{http: {paths: [{path: "/", backend: {service: {name: s, port: {number: 80}}}}]}}]}}
- name: an Ingress host with a port
  code: 422
  cause: spec.rules[0].host
  object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: x}, spec: {rules: [{host: "a.example:443", http: {paths: [{path: "/", pathType: Prefix, backend: {service: {name: s, port: {number: 80}}}}]}}]}}
- name: a NetworkPolicy with an empty peer
  code: 422
  cause: spec.ingress[0].from[0]
  object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: x}, spec: {podSelector: {}, ingress: [{from: [{}]}]}}
- name: an autoscaler with min over max
  code: 422
  cause: spec.maxReplicas
  object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, maxReplicas: 3, minReplicas: 5}}
- name: a budget with a number in a string
  code: 422
  cause: spec.minAvailable
  object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: x}, spec: {minAvailable: "1"}}
- name: Endpoints with an empty address (a pod with no IP yet)
  code: 422
  cause: subsets[0].addresses[0].ip
  object: {apiVersion: v1, kind: Endpoints, metadata: {name: x}, subsets: [{addresses: [{ip: ""}], ports: [{port: 1}]}]}
- name: a quota on an unknown resource
  code: 422
  cause: spec.hard[pod]
  object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: x}, spec: {hard: {pod: "1"}}}
- name: a pod of a missing RuntimeClass
  code: 403
  object: {apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: app, image: "app:1"}], runtimeClassName: none}}
- name: claim from a snapshot
  code: 201
  has: {spec.dataSourceRef.kind: VolumeSnapshot}
  object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, storageClassName: s, dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: s}}}
- name: iscsi and rbd volumes
  code: 201
  has: {spec.template.spec.volumes.0.iscsi.iscsiInterface: default, spec.template.spec.volumes.1.rbd.keyring: "/etc/ceph/keyring", spec.template.spec.volumes.1.rbd.pool: rbd, spec.template.spec.volumes.1.rbd.user: admin}
  object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}], volumes: [{name: a, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:s", lun: 0}}, {name: b, rbd: {monitors: [m], image: i}}]}}}}
- name: pod-level resources
  code: 201
  has: {spec.resources.requests.cpu: "1", spec.resources.requests.memory: "1Gi", status.qosClass: Guaranteed, spec.serviceAccount: default, spec.serviceAccountName: default}
  object: {apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: app, image: "app:1"}], automountServiceAccountToken: false, resources: {limits: {cpu: "1", memory: "1Gi"}}}}
- name: LimitRange
  code: 201
  object: {apiVersion: v1, kind: LimitRange, metadata: {name: x}, spec: {limits: [{type: Container, default: {cpu: "1"}}]}}
- name: gated pod loses a nodeSelector
  code: 422
  object: {apiVersion: v1, kind: Pod, metadata: {name: u1}, spec: {containers: [{name: app, image: "app:1"}], nodeSelector: {a: b}, schedulingGates: [{name: a.b/c}], automountServiceAccountToken: false}}
  patch: {spec: {nodeSelector: null}}
- name: pod deadline set to 0
  code: 422
  object: {apiVersion: v1, kind: Pod, metadata: {name: u2}, spec: {containers: [{name: app, image: "app:1"}], schedulingGates: [{name: a.b/c}], automountServiceAccountToken: false}}
  patch: {spec: {activeDeadlineSeconds: 0}}
- name: Job managedBy changes
  code: 422
  object: {apiVersion: batch/v1, kind: Job, metadata: {name: u3}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}, managedBy: a.b/c}}
  patch: {spec: {managedBy: a.b/d}}
- name: Job backoffLimitPerIndex changes
  code: 422
  object: {apiVersion: batch/v1, kind: Job, metadata: {name: u4}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}, completionMode: Indexed, completions: 2, parallelism: 2, backoffLimitPerIndex: 1}}
  patch: {spec: {backoffLimitPerIndex: 2}}
- name: Job successPolicy changes
  code: 422
  object: {apiVersion: batch/v1, kind: Job, metadata: {name: u5}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}, completionMode: Indexed, completions: 2, parallelism: 2}}
  patch: {spec: {successPolicy: {rules: [{succeededCount: 1}]}}}
- name: LoadBalancer with source ranges turns ClusterIP
  code: 422
  object: {apiVersion: v1, kind: Service, metadata: {name: u10}, spec: {ports: [{port: 80}], type: LoadBalancer, loadBalancerSourceRanges: ["10.0.0.0/8"]}}
  patch: {spec: {type: ClusterIP}}
- name: loadBalancerClass changes
  code: 422
  object: {apiVersion: v1, kind: Service, metadata: {name: u11}, spec: {ports: [{port: 80}], type: LoadBalancer, loadBalancerClass: a.b/c}}
  patch: {spec: {loadBalancerClass: a.b/d}}
- name: loadBalancerClass is left out of an update
  code: 422
  object: {apiVersion: v1, kind: Service, metadata: {name: u12}, spec: {ports: [{port: 80}], type: LoadBalancer, loadBalancerClass: a.b/c}}
  patch: {spec: {loadBalancerClass: null}}
- name: healthCheckNodePort changes
  code: 422
  object: {apiVersion: v1, kind: Service, metadata: {name: u13}, spec: {ports: [{port: 80}], type: LoadBalancer, externalTrafficPolicy: Local}}
  patch: {spec: {healthCheckNodePort: 32001}}
- name: a node port out of range
  code: 422
  object: {apiVersion: v1, kind: Service, metadata: {name: u14}, spec: {ports: [{port: 80}], type: NodePort}}
  patch: {spec: {ports: [{port: 80, nodePort: 8080}]}}
- name: EndpointSlice addressType changes
  code: 422
  object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: u15}, addressType: IPv4, endpoints: []}
  patch: {addressType: IPv6}
- name: ControllerRevision data changes
  code: 422
  object: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: u19}, revision: 1, data: {a: 1}}
  patch: {data: {a: 2}}
