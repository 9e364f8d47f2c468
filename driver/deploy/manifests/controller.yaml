{{template "singleton" "plimsoll-controller"}}
      securityContext: {runAsUser: 65532, runAsGroup: 65532}
      containers:
        - name: controller
          image: {{quote .Image}}
          command: [/usr/local/bin/plimsoll-driver]
          args: [controller, --resizer-socket=/csi/csi.sock]
          {{- template "relay" .}}
          volumeMounts:
            - {name: socket, mountPath: /csi}
        # It only passes the new size on: the volume grows on its node.
        - name: resizer
          image: {{quote .ResizerImage}}
          args:
            - --csi-address=/csi/csi.sock
            - --handle-volume-inuse-error=false
            {{- template "pace"}}
          {{- template "relay" .}}
          volumeMounts:
            - {name: socket, mountPath: /csi}
      volumes:
        - {name: socket, emptyDir: {}}
