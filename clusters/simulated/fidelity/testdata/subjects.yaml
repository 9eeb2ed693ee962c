# What the random operations are made of. Every edit is a merge patch, and many are mistakes.
# ROUND stands for the round's namespace.
metadata:
  - {labels: {colour: red}}
  - {labels: {colour: blue, size: big}}
  - {labels: {colour: null}}
  - {labels: {"not a key": x}}
  - {labels: {hook: mark}}
  - {labels: {hook: refuse}}
  - {annotations: {note: one}}
  - {annotations: {}}
  - {annotations: null}
  - {finalizers: [example.com/hold]}
  - {finalizers: [example.com/hold, example.com/more]}
  - {finalizers: [unqualified]}
  - {finalizers: null}
  - {generation: 7}
  - {misspelt: 1}
  - {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: one, controller: true}]}
  - {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner}]}

podSpecs:
  - {containers: [{name: app, image: "app:2"}]}
  - {containers: [{name: app, image: app}, {name: side, image: "side:latest"}]}
  - {containers: [{name: app, image: "app:1", ports: [{containerPort: 80, name: http}], env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}
  - {containers: [{name: app, image: "app:1", resources: {limits: {cpu: "0.5", memory: 1024Mi}}}]}
  - {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100u}}, readinessProbe: {httpGet: {port: 80}}, lifecycle: {preStop: {exec: {command: [stop]}}}}]}
  - {containers: [{name: app, image: "app:1", volumeMounts: [{name: conf, mountPath: /conf}]}], volumes: [{name: conf, configMap: {name: c}}, {name: scratch}]}
  - {containers: [{name: app, image: "app:1", volumeMounts: [{name: missing, mountPath: /conf}]}]}
  - {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}
  - {containers: [{name: app, image: "app:1", livenessProbe: {periodSeconds: 5}}]}
  - {containers: [{name: Bad_Name, image: "app:1"}]}
  - {containers: [{name: app}]}
  - {containers: []}
  - {initContainers: [{name: init, image: "init:1"}]}
  - {volumes: [{name: keys, secret: {secretName: s}}, {name: host, hostPath: {path: /etc}}, {name: token, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}
  - {serviceAccountName: robot}
  - {nodeSelector: {disk: ssd}, hostNetwork: true}
  - {tolerations: [{operator: Exists}]}
  - {terminationGracePeriodSeconds: 900}
  - {restartPolicy: OnFailure}
  - {securityContext: {runAsNonRoot: true, fsGroup: 1001}}

subjects:
  - object: {apiVersion: example.com/v1, kind: Widget, spec: {colour: red}}
    alias: example.com/v1beta1
    scale: true
    fields: [spec.colour=red]
    edits:
      - {spec: {replicas: 3}}
      - {spec: {replicas: 11}}
      - {spec: {replicas: -1}}
      - {spec: {replicas: null}}
      - {spec: {replicas: two}}
      - {spec: {max: 30, colour: blue}}
      - {spec: {colour: pink}}
      - {spec: {tier: gold}}
      - {spec: {tier: silver}}
      - {spec: {parts: [{name: a}, {name: b, weight: 1.5}]}}
      - {spec: {parts: [{name: c, weight: 2.0}]}}
      - {spec: {parts: [{name: a}, {name: a}]}}
      - {spec: {parts: []}}
      - {spec: {extra: {any: [1, {thing: true}]}}}
      - {spec: {embedded: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {k: v}}}}
      - {spec: {embedded: {data: {k: v}}}}
      - {spec: {misspelt: 1}}
      - {spec: null}
    statuses: [{phase: Ready, replicas: 1}, {phase: Failed}, {replicas: many}, {misspelt: 1}, {}]

  - object: {apiVersion: example.com/v1, kind: Gadget}
    edits:
      - {spec: {size: 50%}}
      - {spec: {size: true}}
      - {spec: {note: short}}
      - {spec: {note: far too long}}
      - {spec: {note: null}}
      - {spec: {tags: [a, b]}}
      - {spec: {tags: [c, c]}}
      - {spec: {limits: {cpu: 0.5, memory: 2}}}
      - {status: {any: thing}}
    statuses: [{phase: Ready}]

  - object: {apiVersion: v1, kind: ConfigMap, data: {k: one}}
    edits:
      - {data: {k: two}}
      - {data: {other: x}}
      - {data: null}
      - {data: {"not a key": x}}
      - {binaryData: {b: AAEC}}
      - {binaryData: {k: AAEC}}
      - {immutable: true}
      - {immutable: false}
      - {misspelt: 1}

  - object: {apiVersion: v1, kind: Secret, data: {k: b25l}}
    fields: [type=Opaque]
    edits:
      - {data: {k: dHdv}}
      - {stringData: {k: three, other: x}}
      - {data: null}
      - {type: example.com/own}
      - {type: kubernetes.io/tls}
      - {type: kubernetes.io/tls, data: {tls.crt: eA==, tls.key: eA==}}
      - {type: kubernetes.io/basic-auth}
      - {immutable: true}

  - object: {apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: "app:1"}]}}
    podSpec: spec
    fields: [spec.nodeName=node-1, spec.nodeName=, status.phase!=Running]
    edits:
      - {spec: {nodeName: node-1}}
      - {spec: {nodeName: node-1}}
      - {spec: {activeDeadlineSeconds: 60}}
      - {spec: {activeDeadlineSeconds: 90}}
      - {spec: {schedulingGates: [{name: example.com/gate}]}}
      - {spec: {schedulingGates: null}}
      - {spec: {priorityClassName: system-node-critical}}
      - {spec: {priorityClassName: missing}}
    statuses:
      - {phase: Running, podIP: 10.244.0.5, conditions: [{type: Ready, status: "True"}]}
      - {phase: Running, conditions: [{type: Ready, status: "False"}]}
      - {phase: Succeeded}
      - {phase: Failed, reason: Evicted}

  - object:
      apiVersion: apps/v1
      kind: Deployment
      spec:
        selector: &selector {matchLabels: {app: a}}
        template: &template {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: "app:1"}]}}
    podSpec: spec.template.spec
    scale: true
    edits:
      - {spec: {replicas: 3}}
      - {spec: {replicas: 0}}
      - {spec: {replicas: -1}}
      - {spec: {paused: true}}
      - {spec: {strategy: {type: Recreate}}}
      - {spec: {strategy: {type: Recreate, rollingUpdate: null}}}
      - {spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}}}
      - {spec: {minReadySeconds: 700}}
      - &reselect {spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}}
      - &mismatch {spec: {template: {metadata: {labels: {app: c}}}}}
      - &restart {spec: {template: {metadata: {annotations: {restarted: now}}}}}
    statuses: &counts
      - {replicas: 2, readyReplicas: 1, availableReplicas: 1, observedGeneration: 1}
      - {replicas: 1, readyReplicas: 2}
      - {conditions: [{type: Available, status: "True", reason: Fine}]}

  - object: {apiVersion: apps/v1, kind: StatefulSet, spec: {serviceName: db, selector: *selector, template: *template}}
    podSpec: spec.template.spec
    scale: true
    edits:
      - {spec: {replicas: 3}}
      - {spec: {serviceName: other}}
      - {spec: {podManagementPolicy: Parallel}}
      - {spec: {updateStrategy: {type: OnDelete}}}
      - {spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}}}
      - {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}
      - {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
      - {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}
      - *reselect
      - *mismatch
      - *restart
    statuses: *counts

  - object: {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: *selector, template: *template}}
    podSpec: spec.template.spec
    edits: [{spec: {updateStrategy: {type: OnDelete}}}, {spec: {minReadySeconds: 5}}, *reselect, *mismatch, *restart]
    statuses: [{desiredNumberScheduled: 2, numberReady: 1}, {numberReady: -1}]

  - object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {selector: *selector, template: *template}}
    scale: true
    fields: [status.replicas=2]
    edits: [{spec: {replicas: 3}}, {spec: {minReadySeconds: -1}}, *reselect, *mismatch, *restart]
    statuses: *counts

  - object:
      apiVersion: batch/v1
      kind: Job
      spec: &job {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}
    fields: [status.successful=0]
    edits:
      - {spec: {parallelism: 2}}
      - {spec: {completions: 3}}
      - {spec: {backoffLimit: 0, ttlSecondsAfterFinished: 60}}
      - {spec: {backoffLimit: -1}}
      - {spec: {suspend: true}}
      - {spec: {suspend: false}}
      - {spec: {completionMode: Indexed, completions: 2}}
      - {spec: {activeDeadlineSeconds: 30}}
      - {spec: {template: {spec: {restartPolicy: Always}}}}
      - {spec: {template: {spec: {nodeSelector: {disk: ssd}}}}}
      - {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}
      - {spec: {template: {metadata: {labels: {app: a}}}}}
    statuses: [{active: 1, startTime: "2000-01-01T00:00:00Z"}, {active: 0, succeeded: 1}, {failed: -1}]

  - object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 * * * *", jobTemplate: {spec: *job}}}
    edits:
      - {spec: {schedule: "@daily"}}
      - {spec: {schedule: null}}
      - {spec: {suspend: true}}
      - {spec: {concurrencyPolicy: Forbid}}
      - {spec: {concurrencyPolicy: Sometimes}}
      - {spec: {jobTemplate: {spec: {backoffLimit: 2}}}}
    statuses: [{lastScheduleTime: "2000-01-01T00:00:00Z"}]

  - object: {apiVersion: v1, kind: Service, spec: {selector: {app: a}, ports: [{name: http, port: 80}]}}
    fields: [spec.type=ClusterIP, spec.clusterIP=None]
    edits:
      - {spec: {ports: [{name: http, port: 8080, targetPort: http}]}}
      - {spec: {ports: [{name: http, port: 80}, {name: dns, port: 53, protocol: UDP}]}}
      - {spec: {ports: [{port: 80}, {port: 81}]}}
      - {spec: {ports: null}}
      - {spec: {type: NodePort}}
      - {spec: {type: LoadBalancer}}
      - {spec: {type: ClusterIP}}
      - {spec: {type: ExternalName, externalName: db.example.com}}
      - {spec: {clusterIP: None}}
      - {spec: {clusterIP: null, clusterIPs: null}}
      - {spec: {selector: null}}
      - {spec: {sessionAffinity: ClientIP}}
    statuses: [{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}, {loadBalancer: {}}]

  - object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    edits:
      - {spec: {resources: {requests: {storage: 2Gi}}}}
      - {spec: {resources: {requests: {storage: 500Mi}}}}
      - {spec: {accessModes: [ReadWriteMany]}}
      - {spec: {accessModes: null}}
      - {spec: {storageClassName: slow}}
      - {spec: {volumeName: disk}}
    statuses: [{phase: Bound, capacity: {storage: 1Gi}}, {phase: Lost}]

  - object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
    edits:
      - {spec: {capacity: {storage: 2Gi}}}
      - {spec: {capacity: null}}
      - {spec: {hostPath: {path: /other}}}
      - {spec: {claimRef: {namespace: default, name: data}}}
      - {spec: {persistentVolumeReclaimPolicy: Delete}}
    statuses: [{phase: Bound}, {phase: Available}]

  - object: {apiVersion: v1, kind: Node}
    edits:
      - {spec: {unschedulable: true}}
      - {spec: {taints: [{key: example.com/drain, effect: NoSchedule}]}}
      - {spec: {taints: [{key: example.com/drain}]}}
      - {spec: {taints: null}}
      - {spec: {podCIDR: 10.244.1.0/24}}
      - {spec: {providerID: "example://one"}}
      - {spec: {providerID: "example://two"}}
    statuses: [{capacity: {cpu: "2"}}, {conditions: [{type: Ready, status: "True"}]}, {nodeInfo: {kubeletVersion: v1.37.2}}]

  - object: {apiVersion: v1, kind: Namespace}
    edits: [{spec: {finalizers: [example.com/hold]}}, {metadata: {labels: {kubernetes.io/metadata.name: other}}}]
    statuses: [{phase: Active}, {phase: Terminating}]

  - object: {apiVersion: v1, kind: ServiceAccount}
    edits: [{automountServiceAccountToken: false}, {imagePullSecrets: [{name: pull}]}, {secrets: [{name: s, namespace: other}]}]

  - object: {apiVersion: v1, kind: Event, involvedObject: {kind: Pod, name: a, namespace: ROUND}, reason: Started, type: Normal, source: {component: test}}
    alias: events.k8s.io/v1
    fields: [reason=Started, involvedObject.name=a, source=test]
    edits: [{count: 2}, {message: again}, {reason: Failed, type: Warning}, {involvedObject: {namespace: other}}]

  - object:
      apiVersion: events.k8s.io/v1
      kind: Event
      eventTime: "2000-01-01T00:00:00.000001Z"
      reportingController: example.com/test
      reportingInstance: one
      action: Start
      reason: Started
      type: Normal
      regarding: {kind: Pod, name: a, namespace: ROUND}
    alias: v1
    fields: [reason=Started, regarding.name=a]
    edits:
      - {series: {count: 2, lastObservedTime: "2000-01-01T00:00:01.000001Z"}}
      - {note: again}
      - {action: null}
      - {type: Odd}

  - object: {apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {holderIdentity: one, leaseDurationSeconds: 15}}
    edits:
      - {spec: {holderIdentity: two, leaseTransitions: 1}}
      - {spec: {renewTime: "2000-01-01T00:00:00.000001Z"}}
      - {spec: {leaseDurationSeconds: 0}}

  - object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: *selector}}
    edits: [{spec: {minAvailable: 50%}}, {spec: {maxUnavailable: 1}}, {spec: {minAvailable: null, maxUnavailable: 1}}, {spec: {minAvailable: -1}}]
    statuses: [{disruptionsAllowed: 1, currentHealthy: 2}]

  - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]}
    edits: [{rules: [{verbs: [list], apiGroups: [apps], resources: ["*"]}]}, {rules: [{verbs: [delete], apiGroups: [""], resources: [pods]}]}, {rules: [{verbs: [get]}]}, {rules: null}]

  - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: ClusterRole, name: limited}}
    edits: [{subjects: [{kind: User, name: u}]}, {subjects: [{kind: ServiceAccount, name: s}]}, {subjects: [{kind: Robot, name: r}]}, {roleRef: {name: cluster-admin}}]

  - object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: *selector}}
    edits: [{spec: {ingress: [{ports: [{port: 80}]}]}}, {spec: {egress: [{}]}}, {spec: {policyTypes: null}}]

  - object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
    edits: [{spec: {ingressClassName: edge}}, {spec: {tls: [{hosts: [example.com], secretName: tls}]}}]
    statuses: [{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}]

  - object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}}
    alias: autoscaling/v1
    edits:
      - {spec: {minReplicas: 2}}
      - {spec: {minReplicas: 5}}
      - {spec: {metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}]}}
      - {spec: {metrics: [{type: External}]}}
      - {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
    statuses: [{desiredReplicas: 2, currentReplicas: 1}, {desiredReplicas: -1}]

  - object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]}
    edits: [{ports: [{port: 80}]}, {addressType: IPv6}, {endpoints: [{addresses: [nowhere]}]}, {endpoints: [{addresses: [192.0.2.2], conditions: {ready: false}}]}]

  - object: {apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: 1}}
    edits: [{revision: 2}, {revision: -1}, {data: {a: 2}}]

  - object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}}]}}
    edits: [{spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}}, {spec: {limits: [{type: Pod, max: {memory: 1Gi}}]}}]

  - object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: "1"}}}
    edits: [{spec: {hard: {requests.cpu: 0.5}}}, {spec: {hard: {pod: "1"}}}, {spec: {scopes: [BestEffort]}}]
    statuses: [{hard: {pods: "1"}, used: {pods: "0"}}]

  - object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disks}
    edits: [{allowVolumeExpansion: true}, {reclaimPolicy: Retain}, {parameters: {a: b}}, {volumeBindingMode: Later}]
