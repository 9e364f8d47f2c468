name: Plimsoll
description: Check and time a Kubernetes storage driver on a multi-zone kind cluster.
branding: {icon: anchor, color: blue}

inputs:
  driver:
    description: lvm, hostpath, or the path of a driver file.
  config:
    description: The path of a configuration file.
  focus:
    description: Run only the ids that match this regular expression.
  skip:
    description: Leave out the ids that match this regular expression.
  require:
    description: A profile in which the driver must be tested.
  full:
    description: Take the full number of benchmark samples.
    default: "false"
  kubeconfig:
    description: The path of a kubeconfig, to test an existing cluster.
  storage-class:
    description: The StorageClass to test on that cluster.
  baseline:
    description: The path of an earlier results.json. A regression from it fails the step.
  out:
    description: The directory for the reports.
    default: plimsoll-out
  artifact:
    description: The name of the uploaded reports, unique in the workflow run. Empty uploads nothing.
    default: plimsoll

runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
      env:
        INPUT_DRIVER: ${{ inputs.driver }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FOCUS: ${{ inputs.focus }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_FULL: ${{ inputs.full }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
        INPUT_STORAGE_CLASS: ${{ inputs.storage-class }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_OUT: ${{ inputs.out }}
    - if: always() && inputs.artifact != ''
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact }}
        # By name, so that a kubeconfig in that directory is never uploaded.
        path: |
          ${{ inputs.out }}/results.json
          ${{ inputs.out }}/junit.xml
          ${{ inputs.out }}/*.html
          ${{ inputs.out }}/*.md
