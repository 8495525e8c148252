<expectations>
  <!-- `hostfit-server test` checks these. They name no version number, so a release keeps them. -->
  <host>
    <file>test-hosts/one-cpu.xml</file>
    <gets><resource>cpu</resource><plan_class/></gets>
    <refused><plan_class>mt</plan_class><reason>min_ncpus</reason></refused>
  </host>
  <host>
    <file>test-hosts/nvidia-gpu.xml</file>
    <gets><resource>cpu</resource><plan_class>mt</plan_class></gets>
    <gets><resource>nvidia</resource><plan_class>opencl_nvidia</plan_class></gets>
  </host>
  <host>
    <file>test-hosts/old-nvidia-gpu.xml</file>
    <gets><resource>cpu</resource></gets>
    <refused><resource>nvidia</resource><reason>min_opencl_version</reason></refused>
  </host>
</expectations>
