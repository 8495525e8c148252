    <coprocs>
    <have_cuda>1</have_cuda>
    <cuda_version>12020</cuda_version>
<coproc_cuda>
   <count>1</count>
   <name>NVIDIA GeForce GTX 1660</name>
   <available_ram>6100000000.000000</available_ram>
   <have_cuda>1</have_cuda>
   <have_opencl>0</have_opencl>
   <peak_flops>5026560000000.000000</peak_flops>
   <cudaVersion>12020</cudaVersion>
   <drvVersion>53599</drvVersion>
   <totalGlobalMem>6215958528.000000</totalGlobalMem>
   <major>7</major>
   <minor>5</minor>
</coproc_cuda>
   <ati_opencl>
      <name>AMD Radeon RX 6600</name>
      <vendor>Advanced Micro Devices, Inc.</vendor>
      <available>1</available>
      <double_fp_config>63</double_fp_config>
      <extensions>cl_khr_fp64</extensions>
      <global_mem_size>8573157376</global_mem_size>
      <opencl_platform_version>OpenCL 2.1 AMD-APP (3590.0)</opencl_platform_version>
      <opencl_device_version>OpenCL 2.0 </opencl_device_version>
      <opencl_driver_version>3590.0 (HSA1.1,LC)</opencl_driver_version>
      <device_num>0</device_num>
      <peak_flops>9856000000000.000000</peak_flops>
      <opencl_available_ram>8573157376.000000</opencl_available_ram>
   </ati_opencl>
   <nvidia_opencl>
      <name>NVIDIA GeForce GTX 1660</name>
      <vendor>NVIDIA Corporation</vendor>
      <available>1</available>
      <global_mem_size>6215958528</global_mem_size>
      <opencl_platform_version>OpenCL 3.0 CUDA 12.2.148</opencl_platform_version>
      <opencl_device_version>OpenCL 3.0 CUDA</opencl_device_version>
      <opencl_driver_version>535.183.01</opencl_driver_version>
      <device_num>0</device_num>
   </nvidia_opencl>
<opencl_cpu_prop>
   <platform_vendor>Mesa/X.org</platform_vendor>
   <opencl_cpu_info>
      <name>llvmpipe (LLVM 15.0.6, 256 bits)</name>
      <available>1</available>
      <opencl_platform_version>OpenCL 3.0 </opencl_platform_version>
      <opencl_device_version>OpenCL 3.0 </opencl_device_version>
   </opencl_cpu_info>
</opencl_cpu_prop>
<warning>NVIDIA library reports 1 GPU</warning>
<warning>ATI: /home/ann/lib/libaticalrt.so: version < 1.4 & too old</warning>
    </coprocs>
