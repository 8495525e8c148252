<plan_classes>
  <!-- The multi-threaded build uses the stock class "mt", and the plain build needs none. -->

  <!-- With no gpu_type: any driver that offers the CPU. The app is told which was chosen. -->
  <plan_class>
    <name>opencl_cpu</name>
    <opencl/>
    <min_opencl_version>101</min_opencl_version>
    <max_threads>1024</max_threads>
    <!-- The kernel uses the CPU's vector units, which the other CPU builds leave idle. -->
    <projected_flops_scale>2</projected_flops_scale>
    <cmdline>--driver {opencl_driver}</cmdline>
  </plan_class>

  <!-- On a GPU the kernel needs no work from the CPU, and reaches about a third of the peak. -->
  <plan_class>
    <name>opencl_nvidia</name>
    <gpu_type>nvidia</gpu_type>
    <opencl/>
    <min_opencl_version>101</min_opencl_version>
    <min_gpu_ram_mb>256</min_gpu_ram_mb>
    <gpu_ram_used_mb>128</gpu_ram_used_mb>
    <cpu_frac>0</cpu_frac>
    <gpu_peak_flops_scale>0.35</gpu_peak_flops_scale>
    <avg_ncpus>0.1</avg_ncpus>
  </plan_class>

  <plan_class>
    <name>opencl_amd</name>
    <gpu_type>amd</gpu_type>
    <opencl/>
    <min_opencl_version>101</min_opencl_version>
    <min_gpu_ram_mb>256</min_gpu_ram_mb>
    <gpu_ram_used_mb>128</gpu_ram_used_mb>
    <cpu_frac>0</cpu_frac>
    <gpu_peak_flops_scale>0.35</gpu_peak_flops_scale>
    <avg_ncpus>0.1</avg_ncpus>
  </plan_class>

  <plan_class>
    <name>opencl_intel_gpu</name>
    <gpu_type>intel</gpu_type>
    <opencl/>
    <min_opencl_version>101</min_opencl_version>
    <min_gpu_ram_mb>256</min_gpu_ram_mb>
    <gpu_ram_used_mb>128</gpu_ram_used_mb>
    <cpu_frac>0</cpu_frac>
    <gpu_peak_flops_scale>0.35</gpu_peak_flops_scale>
    <avg_ncpus>0.1</avg_ncpus>
  </plan_class>
</plan_classes>
