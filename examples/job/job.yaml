# Runs Plimsoll inside the cluster that it tests. Apply ../rbac.yaml first, and set the image and the arguments.
# docs/own-cluster.md says how to get the report out.
apiVersion: v1
kind: Namespace
metadata:
  name: plimsoll
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: plimsoll, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: plimsoll-job}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll}
subjects: [{kind: ServiceAccount, name: plimsoll, namespace: plimsoll}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: plimsoll, namespace: plimsoll}
data:
  config.yaml: |
    version: 1
---
apiVersion: batch/v1
kind: Job
metadata: {name: plimsoll, namespace: plimsoll}
spec:
  backoffLimit: 0
  template:
    spec:
      serviceAccountName: plimsoll
      restartPolicy: Never
      # A run that is stopped first deletes its objects.
      terminationGracePeriodSeconds: 360
      nodeSelector: {kubernetes.io/os: linux}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532 # On OpenShift, leave this out.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: run
          image: registry.example.com/plimsoll:1
          args:
            - run
            - --kubeconfig=in-cluster
            - --config=/config/config.yaml
            - --out=/out
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: out, mountPath: /out}, {name: config, mountPath: /config}]
        # Files can be copied only from a running container. This one ends once they have been, or after a day.
        - name: report
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          command: [sh, -c, 'trap exit TERM; for _ in $(seq 86400); do [ -e /out/copied ] && break; sleep 1; done']
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: out, mountPath: /out}]
      volumes:
        - {name: out, emptyDir: {}}
        - {name: config, configMap: {name: plimsoll}}
