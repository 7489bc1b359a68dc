include: "workflow/Snakefile"


rule default:
    default_target: True
    input:
        asked_by(*plan.targets),
