usage:
  mandatory-flags:
    desc: Name your study. Without it, the demo runs on synthetic speech.
    flags: "--configfile study.yaml"
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
