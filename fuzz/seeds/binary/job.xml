<job_desc>
  <task><application>app</application></task>
</job_desc>
