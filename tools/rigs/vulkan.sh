# shellcheck shell=bash disable=SC2154  # tools/with-rig sources this file and sets the variables
# Mesa's software driver, lavapipe, under the Khronos validation layer. The layer runs spirv-val on
# every module, and any message from it fails the command.

prefix=$deps/rig-vulkan

system_has_rig() {
  local version
  version=$(dpkg-query --show --showformat='${Version}' mesa-vulkan-drivers 2>/dev/null) &&
    dpkg --compare-versions "$version" ge 26 &&
    [[ -f /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]]
}

rig_setup() {
  [[ $(PATH=$PATH:/sbin ldconfig -p) == *libvulkan.so.1* ]] || unavailable "it needs the Vulkan loader (libvulkan1)"
  if system_has_rig; then
    prefix=/usr
  else
    conda_environment "$prefix" 'mesa-lavapipe>=26,<27' 'vulkan-validation-layers>=1.4' 'spirv-tools>=2025'
  fi
}

rig_environment() {
  local drivers=("$prefix"/share/vulkan/icd.d/lvp_icd*.json)
  export VK_DRIVER_FILES=${drivers[0]} VK_ICD_FILENAMES=${drivers[0]}
  export VK_LAYER_PATH=$prefix/share/vulkan/explicit_layer.d VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
  export VK_LAYER_SETTINGS_PATH=$scratch/vk_layer_settings.txt
  cat >"$VK_LAYER_SETTINGS_PATH" <<SETTINGS
khronos_validation.report_flags = error,warn
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = $complaints
khronos_validation.validate_sync = true
khronos_validation.check_shaders_caching = false
SETTINGS
  if [[ $prefix != /usr ]]; then
    prefer_cxx_runtime_of "$prefix"
    ln -s "$prefix/lib/libVkLayer_khronos_validation.so" "$scratch/runtime"
    mkdir "$scratch/bin"
    ln -s "$prefix"/bin/spirv-* "$scratch/bin"
    export PATH=$scratch/bin:$PATH
  fi
}

# The layer can't be told not to announce its log on standard output.
without_announcement() { "$@" | stdbuf -oL sed '/^Validation Layer Info - Logging validation error to /d'; }

rig_run() { run_without_complaints without_announcement "$@"; }
